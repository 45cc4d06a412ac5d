-- One row per episode of starvation.
create or replace view starvation as
from starvation_between(the_beginning(), the_end());
