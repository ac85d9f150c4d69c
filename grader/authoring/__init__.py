"""From masters to what students get, with proof that the checks do their job."""
