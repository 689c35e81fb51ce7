-- The user chose this star's place, so tidying leaves its tree where it is.
ALTER TABLE sessions ADD COLUMN placed INTEGER NOT NULL DEFAULT 0;
