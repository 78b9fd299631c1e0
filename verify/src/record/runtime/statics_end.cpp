// Linked just after the recorded program, to mark where its variables end.
char cubesmithDataEnd = 1;
char cubesmithZerosEnd;
