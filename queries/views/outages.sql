-- One row per stretch in which a daemon was down.
create or replace view outages as from outages_since(the_beginning());
