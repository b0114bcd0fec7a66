"""A method's own command line, derived from its declaration."""

import argparse
from typing import Any, get_origin

from ml_core.catalog.method import Method
from ml_core.cli.parser import OneFile, Parser, add_reading_flags


def parser_for(method: Method) -> Parser:
    parser = Parser(
        prog=f"dragoman run {method.name}", description=method.purpose, epilog=method.paper
    )
    parser.add_argument("--out", required=True, metavar="DIR", help="a new folder for the result")
    inputs = parser.add_argument_group("inputs")
    for entry in method.inputs:
        inputs.add_argument(
            _flag(entry.name),
            required=entry.required,
            **({"action": "extend", "nargs": "+"} if entry.many else {"action": OneFile}),
            metavar="DIR" if entry.artifact else "FILE",
            help=entry.purpose,
        )
    settings = parser.add_argument_group("settings")
    for name, field in method.settings.model_fields.items():
        # Values stay text here: the settings model converts and checks them.
        shape: dict[str, Any] = {}
        if field.annotation is bool:
            shape = {"action": argparse.BooleanOptionalAction}
        elif get_origin(field.annotation) is list:
            shape = {"nargs": "+"}
        default = "" if field.default == [] else f" (default: {field.default})"
        explanation = f"{field.description}{default}"
        settings.add_argument(_flag(name), default=argparse.SUPPRESS, help=explanation, **shape)
    add_reading_flags(parser)
    return parser


def _flag(name: str) -> str:
    return "--" + name.replace("_", "-")
