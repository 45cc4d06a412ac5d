-- One row per node and script that failed with no retry left, and has not been mended since.
create or replace view failed_nodes as from failed_nodes_between(the_beginning(), the_end());
