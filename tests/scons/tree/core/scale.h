int scale(int value);
int unscale(int value);
int spare(int value);
