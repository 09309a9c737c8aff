ctypedef fused pixel:
    unsigned char
    float
    double

ctypedef fused real:
    float
    double
