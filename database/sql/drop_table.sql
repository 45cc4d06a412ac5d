drop table "{name}";
