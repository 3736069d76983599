"""What `tauwise advise` and `POST /v1/advice` answer for a file. `advise.advise` is the way in."""
