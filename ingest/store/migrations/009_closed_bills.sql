-- One row per closed period, numbered in the order of closing. `bill` is JSON, with the rates that
-- it used. Nothing can derive it again, so rows are only ever added.
create table closed_bills (
    number bigint not null,
    since timestamptz not null,
    until timestamptz not null,
    bill varchar not null
);
