{{ config(materialized='incremental') }}

with

given as (
    {{ distinct_values('sex', ['value']) }}
),

-- A code may have been padded (02) or exported as a float (2.0).
worded as (
    select
        given_value,
        {{ words(replace_matches('given_value', '^0(?=[0-9])|^NIR |[.,]0$', '')) }} as text
    from given
),

recognised as (
    select
        given_value,
        case
            when
                text in ('1', 'M', 'H', 'MALE', 'MAN', 'MASCULIN', 'HOMME', 'MANNLICH')
                or text in ('MASC', 'MASCULINE', 'GARCON', 'BOY', 'MR', 'MONSIEUR', 'MISTER', 'SIR', 'HERR')
                then 'M'
            when
                text in ('2', 'F', 'FEMALE', 'WOMAN', 'FEMININ', 'FEMME', 'W', 'WEIBLICH')
                or text in ('FEM', 'FEMININE', 'FEMELLE', 'FILLE', 'GIRL', 'MADAM')
                or text in ('MME', 'MADAME', 'MLLE', 'MELLE', 'MADEMOISELLE', 'MRS', 'MS', 'MISS', 'FRAU')
                then 'F'
        end as sex
    from worded
    where not {{ is_short_for_blank('text') }} and text not in ('0', '9', 'U', 'I')
)

select
    given_value,
    sex,
    {{ next_value_id() }} as value_id,
    {{ batch() }} as batch,
    given_value like 'NIR %' as is_from_nir,
    ascii(sex) as sex_key
from recognised
