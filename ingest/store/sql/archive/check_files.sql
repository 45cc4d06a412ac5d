-- Reads the footer of each file, so that a damaged one is named.
select count(*) from stored_{family};
