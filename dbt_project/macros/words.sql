{#
    Probabilistic signatures. Two records that share a signature which is found in k records are one entity with
    the probability 1 / (1 + b * a^k). A count that is not kept is 2, the least that makes a pair.
#}
{% macro signature_chance(records) -%}
    {%- set a, b = 1.3, 0.05 -%}
    (1 / (1 + {{ b }} * power({{ as_double(a) }}, least(coalesce({{ records }}, 2), 100))))
{%- endmacro %}


{% macro is_enough(evidence) -%}
    {{ evidence }} > 0.8
{%- endmacro %}


{# The distinct words that open each record's worded fields. A word is the same whichever field holds it. #}
{% macro record_words(keys) -%}
    select distinct record_key, {{ hash_key('word') }} as word
    from (
        {%- for field in var('fields') if field.is_worded %}
        select keys.record_key, {{ first_words('worded.text', 20) }} as word
        from {{ keys }} as keys
        inner join {{ ref(field.type ~ '_values') }} as worded on keys.{{ field.slot }} = worded.value_id
        {{ 'union all' if not loop.last }}
        {%- endfor %}
    ) as words
{%- endmacro %}


{#
    A word that is enough by itself is a signature, and its combinations would be redundant. The others only count
    in twos. The rarest of each kind are taken: 8 words, and the 6 combinations of 4.
#}
{% macro record_signatures(words) -%}
    {%- set is_telling = is_enough(signature_chance('counts.records')) -%}
    with ranked as (
        select
            words.record_key,
            cast(words.word as bigint) as word,
            {{ is_telling }} as is_telling,
            row_number() over (
                partition by words.record_key, {{ is_telling }} order by coalesce(counts.records, 2), words.word
            ) as place
        from ({{ words }}) as words
        left join {{ ref('word_counts') }} as counts on words.word = counts.word
    ),
    combined as (
        select
            record_key,
            word,
            {%- for step in [1, 2, 3] %}
            lead(word, {{ step }}) over (partition by record_key order by word) as later_{{ step }}{{ ',' if not loop.last }}
            {%- endfor %}
        from ranked
        where not is_telling and place <= 4
    )
    select record_key, word as signature from ranked where is_telling and place <= 8
    {%- for step in [1, 2, 3] %}
    union all
    select record_key, word * 2147483647 + later_{{ step }} from combined where later_{{ step }} is not null
    {%- endfor %}
{%- endmacro %}


{# The pairs whose shared signatures are enough together. A common one is dropped before the join. #}
{% macro signed_pairs(lefts, rights, condition='true') -%}
    select l.record_key as left_record, r.record_key as right_record
    from (
        select own.*, {{ signature_chance('counts.records') }} as chance
        from ({{ lefts }}) as own
        left join {{ ref('signature_counts') }} as counts on own.signature = counts.signature
        where {{ signature_chance('counts.records') }} > 0.25
        {{ computed_once() }}
    ) as l
    inner join ({{ rights }}) as r on l.signature = r.signature
    where {{ condition }}
    group by l.record_key, r.record_key
    having {{ is_enough('1 - exp(sum(ln(1 - l.chance)))') }}
{%- endmacro %}


{% macro signatures_of(side) -%}
    select * from {{ ref('word_signatures') }} where side = '{{ side }}'
{%- endmacro %}
