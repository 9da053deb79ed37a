"""What is to be done? Each job takes values and returns one."""
