update derived_marks set is_put_aside = null where is_put_aside;
