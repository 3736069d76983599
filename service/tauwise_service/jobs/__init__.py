"""Work too long for one request: on RQ when Redis is set, else on local processes."""
