set checkpoint_threshold = $size;
