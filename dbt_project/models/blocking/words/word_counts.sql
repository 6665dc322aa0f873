{{ config(tags=['counted']) }}

select
    word,
    count(*) as records
from (
    {% for side in ['left', var('right')] | unique %}
        {{ record_words(ref(side ~ '_keys')) }}
        {{ 'union all' if not loop.last }}
    {% endfor %}
) as words
group by word
having count(*) > 2
