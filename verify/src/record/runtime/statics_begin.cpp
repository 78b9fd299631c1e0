// Linked just before the recorded program, to mark where its variables begin.
char cubesmithDataBegin = 1;
char cubesmithZerosBegin;
