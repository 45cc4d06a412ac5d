create or replace view stored_{family} as from raw_{family};
