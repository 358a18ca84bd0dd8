-- Outcomes without failed_attempts date from when an error gave only the status, and left the reason in the response.
UPDATE task_outcomes SET error = error || ': ' || left(response, 200)
WHERE status = 'failed' AND failed_attempts IS NULL AND error LIKE 'the target answered ___' AND response <> '';
