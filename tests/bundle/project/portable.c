double step(double x) { return x; }
