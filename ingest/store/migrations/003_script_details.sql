alter table raw_dagman add column verdict_id uuid;
alter table raw_dagman add column command varchar;
alter table raw_dagman add column debug_file varchar;
