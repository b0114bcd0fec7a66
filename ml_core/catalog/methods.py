"""Every method, by name."""

from ml_core.catalog import classification, parsing
from ml_core.catalog.method import Method
from ml_core.errors import InputError

METHODS = {method.name: method for family in (classification, parsing) for method in family.METHODS}


def find_method(name: str) -> Method:
    if name not in METHODS:
        raise InputError(f'there is no method "{name}". Choose from: {", ".join(METHODS)}.')
    return METHODS[name]
