-- From this time on, the cycles show the whole of each episode that reaches the period.
set variable episodes_began = (from episodes_began($since::timestamptz));
