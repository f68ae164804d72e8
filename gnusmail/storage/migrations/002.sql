-- From the first release's schema to the second.

-- Why a message never moves by itself: a value of `Hold`.
ALTER TABLE messages ADD COLUMN hold TEXT;
