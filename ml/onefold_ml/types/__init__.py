"""The field types. Each has its comparison here, and a model in dbt_project/models/normalise."""

from dataclasses import replace

from onefold_ml.fields import FieldType
from onefold_ml.types.address import ADDRESS
from onefold_ml.types.birth_date import BIRTH_DATE, DATE
from onefold_ml.types.birth_place import BIRTH_PLACE, PLACE
from onefold_ml.types.codes import CATEGORY, IDENTIFIER, PHONE, POSTCODE
from onefold_ml.types.email import EMAIL
from onefold_ml.types.given_names import GIVEN_NAMES
from onefold_ml.types.members import SET
from onefold_ml.types.organisation import ORGANISATION
from onefold_ml.types.quantities import COORDINATES, NUMBER
from onefold_ml.types.sex import SEX
from onefold_ml.types.surname import SURNAME
from onefold_ml.types.text import TEXT

# What each type in a configuration is compared as.
TYPES: dict[str, tuple[FieldType, ...]] = {
    field_type.name: (field_type,)
    for field_type in (
        *(SURNAME, GIVEN_NAMES, SEX, BIRTH_DATE, BIRTH_PLACE),
        *(ADDRESS, POSTCODE, PLACE, COORDINATES, EMAIL, PHONE),
        *(ORGANISATION, TEXT, SET, IDENTIFIER, CATEGORY, NUMBER, DATE),
    )
} | {
    "full_name": (
        replace(GIVEN_NAMES, step="given_names"),
        replace(SURNAME, step="surname", alternatives=False),
    )
}
