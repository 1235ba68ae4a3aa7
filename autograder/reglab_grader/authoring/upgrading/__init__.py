"""A three-way merge of a course's lessons. `mine` is the instructor's, `base` its start, and `new` the shipped one."""
