"""Every method, by name."""

from ml_core.catalog import classification, parsing, weak
from ml_core.catalog.method import Method
from ml_core.errors import InputError

_FAMILIES = (classification, parsing, weak)
METHODS = {method.name: method for family in _FAMILIES for method in family.METHODS}


def find_method(name: str) -> Method:
    if name not in METHODS:
        raise InputError(f'there is no method "{name}". Choose from: {", ".join(METHODS)}.')
    return METHODS[name]
