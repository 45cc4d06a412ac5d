-- raw_dagman gains DAGMan's counts of nodes, and the links between nodes.
alter table raw_dagman add column total_nodes bigint;
alter table raw_dagman add column done_nodes bigint;
alter table raw_dagman add column failed_nodes bigint;
alter table raw_dagman add column futile_nodes bigint;
alter table raw_dagman add column parents varchar;
alter table raw_dagman add column children varchar;
alter table raw_dagman add column weak boolean;
