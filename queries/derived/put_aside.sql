update derived_marks set is_put_aside = true where part = $part;
