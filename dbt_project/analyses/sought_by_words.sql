-- What word_pairs would propose for the identities, which stand in for `left_keys`.
{% if var('signs_words') %}
    {{ signed_pairs(record_signatures(record_words(ref('left_keys'))), signatures_of(var('right'))) }}
{% else %}
    select record_key from {{ ref('left_keys') }}
    where false
{% endif %}
