#pragma once

struct material {
    double stiffness;
    int is_soft;
};
