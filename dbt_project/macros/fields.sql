{# Loops over the configured fields. A reading is one column of a field, or one of a surname's alternatives. #}

{# Every distinct value that a source gives for a type, as the columns `given_<part>`. #}
{% macro distinct_values(type, parts) -%}
    select distinct * from (
        select {% for part in parts %}'' as given_{{ part }}{{ ', ' if not loop.last }}{% endfor %} where false
        {%- for field in var('fields') + var('nir_fields') if field.type == type %}
        {%- for side, readings in field.readings.items() %}
        {%- for reading in readings %}
        {%- set blank = field.blank[side] %}
        union all
        select {% for part in parts %}{{ "''" if part in blank else reading ~ '__' ~ part }}{{ ', ' if not loop.last }}{% endfor %}
        from (
            {#- A part that is always blank costs as much to hash as any other, so it is added afterwards. #}
            select {{ 'distinct' if blank }} {% for part in parts if part not in blank %}{{ reading }}__{{ part }}, {% endfor %}1
            from {{ whole_or_changes(source('store', side ~ '_lines'), ref(side ~ '_changes')) }}
            {%- if not loop.first %}
            where {{ reading }}__{{ parts[0] }} != ''
            {%- endif %}
        ) as supplied
        {%- endfor %}
        {%- endfor %}
        {%- endfor %}
    ) as given
    {{ computed_once() }}
{%- endmacro %}


{# A side's records as integers. Duplicates also get one key for all their keys, unless they have none. #}
{% macro record_keys(side, records) -%}
    {%- if var('right') == 'left' -%}
    {%- set keys = [] -%}
    {%- for field in var('fields') %}{% for key in field['keys'] -%}
        {%- set _ = keys.append(field.slot ~ '__' ~ key) -%}
    {%- endfor %}{% endfor -%}
    select *, case when coalesce({{ keys | join(', ') }}) is not null then {{ hash_of_keys(keys) }} end as whole_key
    from ({{ field_keys(side, records) }}) as keys
    {%- else -%}
    {{ field_keys(side, records) }}
    {%- endif -%}
{%- endmacro %}


{# Each key has a pseudo-random multiplier, too small for the sum to overflow. A null is a number that no key is. #}
{% macro hash_of_keys(keys) -%}
    {%- set largest = 2 ** 32 // keys | length - 1 -%}
    {%- for key in keys -%}
    coalesce({{ key }}, 2147483648) * {{ 16807 ** (loop.index + 2) % 2147483647 % largest + 1 }}{{ ' + ' if not loop.last }}
    {%- endfor -%}
{%- endmacro %}


{# The id of each normalised value, and the keys of each field. #}
{% macro field_keys(side, records) -%}
    select
        {#- The first columns of a row are the quickest to reach, so those that are joined on lead. #}
        records.record_key,
        records.id_hash,
        cast((records.id_hash & 16777215) / {{ as_double(16777216) }} as real) as draw
        {%- set joined = var('signatures') | map(attribute='left') | sum(start=[]) %}
        {%- for leads in [true, false] %}
        {%- for field in var('fields') %}
        {%- for key in field['keys'] if (field.slot ~ '__' ~ key in joined) == leads %},
        coalesce(
            {%- if key == 'other' %}{% for later in field.readings[side][1:] %}{{ later }}.name_key, {% endfor %}{% endif -%}
            {{ field.slot }}.{{ key }}_key
            {#- A name in a later column stands in for a blank. The first key still says what was unreadable. #}
            {%- if key not in ('other', field['keys'][0]) %}{% for later in field.readings[side][1:] %}, {{ later }}.{{ key }}_key{% endfor %}{% endif -%}
        ) as {{ field.slot }}__{{ key }}
        {%- endfor %}
        {%- endfor %}
        {%- endfor %}
        {%- for field in var('fields') %}
        {%- for reading in field.readings[side] %},
        {{ reading }}.value_id as {{ reading }}
        {%- endfor %}
        {%- endfor %}
    from {{ filled_from_nir(side, records) }} as records
    {%- for field in var('fields') %}
    {%- for reading in field.readings[side] %}
    {{ join_values(field, side, reading, reading) }}
    {%- endfor %}
    {%- endfor %}
{%- endmacro %}


{% macro join_values(field, side, reading, alias) -%}
    left join {{ ref(field.type ~ '_values') }} as {{ alias }}
        on {% for part in field.parts -%}
        {{ "''" if part in field.blank[side] else 'records.' ~ reading ~ '__' ~ part }} = {{ alias }}.given_{{ part }}{{ ' and ' if not loop.last }}
        {%- endfor %}
        {%- if is_increment() %} and {{ alias }}.batch = {{ batch() }}{% endif %}
{%- endmacro %}


{% macro stock_of_keys(side) -%}
    {%- set whole = record_keys(side, ref('stg_' ~ side ~ '_records')) -%}
    {{ whole_or_changes(whole, 'select * from ' ~ ref(side ~ '_changed_keys')) }}
{%- endmacro %}


{# All of a small side, and an eighth of a large one. Drawn by id, so the order of the rows does not matter. #}
{% macro sampled_keys(side) -%}
    {%- set fraction = 'least(1, greatest(0.125, 100000.0 / greatest(records, 1)))' -%}
    {#- As a join, the sizes would be worked out for every record, on one core. -#}
    {%- set of_side = ' from ' ~ ref('field_profiles') ~ " where side = '" ~ side ~ "'" -%}
    select
        *,
        (select cast({{ fraction }} as real){{ of_side }}) as fraction,
        (select cast(least({{ fraction }}, 4000000.0 / greatest(records, 1)) as real){{ of_side }}) as counted
    from {{ ref(side ~ '_keys') }}
    where draw <= (select cast({{ fraction }} as real){{ of_side }})
{%- endmacro %}


{# The columns of a pair, from the keys `l` and `r`. #}
{% macro pair_columns() -%}
    l.record_key as left_record, r.record_key as right_record, l.draw
    {%- for field in var('fields') %}
    {%- for side, readings in field.readings.items() %}
    {%- for reading in readings %}, {{ side[0] }}.{{ reading }} as {{ side }}_{{ reading }}{% endfor %}
    {%- endfor %}
    {%- endfor %}
{%- endmacro %}


{# Keys as one number, null if any is. A collision only proposes a pair too many. #}
{% macro signature(alias, keys) -%}
    {%- set primes = [1, 2147483629, 65521, 16777213, 251, 1048573, 4093, 268435399, 13, 67108859, 16381, 4194301] -%}
    ({% for key in keys %}cast({{ alias }}.{{ key }} as bigint) * {{ primes[loop.index0] }}{{ ' + ' if not loop.last }}{% else %}cast(0 as bigint){% endfor %})
{%- endmacro %}


{% macro as_given(prefix, parts) -%}
    trim({{ prefix }}{{ parts | join(" || ' ' || " ~ prefix) }})
{%- endmacro %}


{# The model that holds the right ends of the pairs. Duplicates are all on the left. #}
{% macro right_hand(model) -%}
    {{ ref(var('right') ~ '_' ~ model) }}
{%- endmacro %}


{# Duplicates make each pair once, with the lower id's hash on the left. #}
{% macro is_in_order() -%}
    {{ 'l.id_hash < r.id_hash' if var('right') == 'left' else 'true' }}
{%- endmacro %}


{#
    Identical records are paired even if all their signatures are common. A crowd of them is dealt into buckets in
    two ways, by id: each then meets a few others, and together they stay connected.
#}
{% macro in_buckets(keys) -%}
    (
        select
            keys.*,
            ways.way,
            (({{ quotient('keys.id_hash', 'ways.way') }}) & 1073741823) % coalesce(crowds.buckets, 1) as bucket
        from {{ keys }} as keys
        left join {{ ref('crowds') }} as crowds on keys.whole_key = crowds.whole_key
        inner join (select 1 as way union all select 1073741824) as ways on ways.way = 1 or crowds.buckets > 1
        {{ computed_once() }}
    )
{%- endmacro %}


{% macro shares_signature(rule, suffix='') -%}
    {% for key in rule.left %}l.{{ key ~ suffix }} = r.{{ rule.right[loop.index0] ~ suffix }}{{ ' and ' if not loop.last }}{% else %}true{% endfor %}
{%- endmacro %}


{# Whether the signature of the keys `l` under the rule of this number is dropped. For a few records. #}
{% macro is_common(rule, number) -%}
    exists (
        select 1 from {{ ref('common_signatures') }} as common
        where common.rule = {{ number }} and common.signature = {{ signature('l', rule.left) }}
    )
{%- endmacro %}


{# Room for one strong field that differs and a weak one that is close. Beyond that, a pair is hopeless. #}
{% macro is_hopeful(rule) -%}
    {%- set most_lost, open = 19, [] -%}
    {%- for field in var('fields') if field.blocking and field.slot ~ '__' ~ field.blocking.key not in rule.left -%}
        {%- set _ = open.append(field) -%}
    {%- endfor -%}
    {%- if var('drops_hopeless') and rule.left == rule.right and open | sum('blocking.bits') > most_lost -%}
        {{ bits_of(open, close=0.5, missing=0.5, different=1) }} <= {{ most_lost }}
    {%- elif rule.left | list in var('screened').rules -%}
        {{ passes_screen() }}
    {%- else -%}
        true
    {%- endif -%}
{%- endmacro %}


{# Enough agrees to single out a record; or the keys differ too little to tell; or two values may be swapped. #}
{% macro passes_screen() -%}
    {%- set fields, enough = var('fields') | selectattr('blocking') | list, var('screened').bits -%}
    (
        {{ bits_of(fields, same=1, close=0.5) }} >= {{ enough }}
        or {{ bits_of(fields, different=1) }} <= {{ 2 * enough }}
        {%- for field in fields %}
        {%- for holder in fields if holder.type == field.blocking.swaps_with %}
        or coalesce(l.{{ field.slot }}__name = r.{{ holder.slot }}__name, false)
        or coalesce(r.{{ field.slot }}__name = l.{{ holder.slot }}__name, false)
        {%- endfor %}
        {%- endfor %}
    )
{%- endmacro %}


{# The sum of a share of each field's bits, by how the keys `l` and `r` agree in it. #}
{% macro bits_of(fields, same=0, close=0, missing=0, different=0) -%}
    0
    {%- for field in fields %}
    {%- set left, right, bits = 'l.' ~ field.slot ~ '__', 'r.' ~ field.slot ~ '__', field.blocking.bits %}
    + case
        when {{ left ~ field.blocking.key }} = {{ right ~ field.blocking.key }} then {{ (same * bits) | int }}
        when {{ left ~ field.blocking.key }} is null or {{ right ~ field.blocking.key }} is null
            then {{ (missing * bits) | int }}
        {%- for left_key, right_key in field.blocking.close %}
        when {{ left ~ left_key }} = {{ right ~ right_key }} then {{ (close * bits) | int }}
        {%- endfor %}
        else {{ (different * bits) | int }}
    end
    {%- endfor %}
{%- endmacro %}


{# The lines that stand for a side's records, each under its final id. #}
{% macro current_lines(side) -%}
    select
        lines.*,
        coalesce(fates.record_id, lines.line_id) as record_id,
        coalesce(fates.record_key, lines.line_hash) as record_key
    from {{ source('store', side ~ '_lines') }} as lines
    left join {{ ref('stg_line_fates') }} as fates on lines.line_key = fates.line_key and fates.side = '{{ side }}'
    {#- Put so, the planner expects nearly every line to pass. #}
    where case when fates.fate != 'current' then 1 else 0 end != 1
{%- endmacro %}
