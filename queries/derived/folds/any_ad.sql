select id from chunk_of('history') limit 1;
