-- Ingest entries, staged rows, blocks and the archive gain a version 2. What has version 1 stays, and is read as it is.

-- Points that were polled together share their times. Those are a row with this negative id, the same first_at and a count of 0.
ALTER TABLE history_blocks ADD times bigint;

-- The statement that writes blocks notes their days itself.
DROP FUNCTION note_unsummarized CASCADE;
