/* With omk_combine on an indexed view, a scatter-add. */
void deposit(double value, double *target) { *target += value; }
