# Reads trail writes by 45 seconds, so each new topic answers 404. The server also rate-limits.
lag: 45s
rate_limit: 1
