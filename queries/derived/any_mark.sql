select part from derived_marks limit 1;
