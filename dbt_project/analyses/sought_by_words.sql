-- What word_pairs would propose for the identities, which stand in for `left_keys`.
{% if var('signs_words') %}
    {{ signed_pairs(record_signatures(record_words(ref('left_keys'))), signatures_of(var('right'))) }}
{% endif %}
