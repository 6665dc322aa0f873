"""The field types. Each has a module here and a model in dbt_project/models/normalise."""

from onefold_ml.types.birth_date import BIRTH_DATE
from onefold_ml.types.birth_place import BIRTH_PLACE
from onefold_ml.types.given_names import GIVEN_NAMES
from onefold_ml.types.sex import SEX
from onefold_ml.types.surname import SURNAME

TYPES = {field_type.name: field_type for field_type in (SURNAME, GIVEN_NAMES, SEX, BIRTH_DATE, BIRTH_PLACE)}
