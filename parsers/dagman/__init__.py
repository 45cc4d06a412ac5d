"""dagman.out, and the files beside a DAG."""
