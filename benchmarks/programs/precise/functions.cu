// Functions of one to twelve inputs at tight budgets, with no clause but their budget and ranges.
#include <cmath>

#pragma approx error(1e-10) range(x, 0, 50)
__device__ double besselJ0(double x) {
  double sum = 0;
  for (int k = 0; k < 64; ++k) sum += cos(x * sin(M_PI * (k + 0.5) / 64));
  return sum / 64;
}

#pragma approx error(1e-10) range(x, 0.01, 100)
__device__ double digamma(double x) {
  double sum = 0;
  for (int k = 0; k < 24; ++k) sum -= 1 / (x + k);
  const double far = x + 24, f = 1 / (far * far);
  return sum + log(far) - 0.5 / far - f * (1.0 / 12 - f * (1.0 / 120 - f * (1.0 / 252 - f / 240)));
}

#pragma approx error(1e-10) range(x, 0.001, 30)
__device__ double exponentialIntegral(double x) {
  double sum = 0, term = -1;
  if (x < 2) {
    for (int k = 1; k < 26; ++k) term *= -x / k, sum += term / k;
    return sum - log(x) - 0.5772156649015329;
  }
  for (int k = 60; k > 0; --k) sum = k * k / (x + 2 * k + 1 - sum);
  return exp(-x) / (x + 1 - sum);
}

#pragma approx error(1e-10) range(x, -0.35, 100)
__device__ double lambertW(double x) {
  double w = x < 3 ? x / (1 + x) : log(x) - log(log(x));
  for (int step = 0; step < 6; ++step) {
    const double miss = w - x * exp(-w);
    w -= miss / (w + 1 - (w + 2) * miss / (2 * w + 2));
  }
  return w;
}

#pragma approx error(1e-10) range(m, 0, 0.999)
__device__ double ellipticK(double m) {
  double a = 1, b = sqrt(1 - m);
  for (int step = 0; step < 12; ++step) {
    const double mean = (a + b) / 2;
    b = sqrt(a * b), a = mean;
  }
  return M_PI / (2 * a);
}

#pragma approx error(1e-6) range(a, 1, 10) range(x, 0.1, 20)
__device__ double lowerGamma(double a, double x) {
  double term = 1 / a, sum = term;
  for (int n = 1; n < 80; ++n) term *= x / (a + n), sum += term;
  return sum * exp(a * log(x) - x - lgamma(a));
}

#pragma approx error(1e-6) range(mean, 0, M_PI) range(eccentricity, 0, 0.9)
__device__ double eccentricAnomaly(double mean, double eccentricity) {
  double anomaly = mean + 0.85 * eccentricity;
  for (int step = 0; step < 30; ++step) {
    const double change = (anomaly - eccentricity * sin(anomaly) - mean) / (1 - eccentricity * cos(anomaly));
    anomaly -= change;
    if (fabs(change) < 1e-14) break;
  }
  return anomaly;
}

#pragma approx error(1e-6) range(order, 0, 4) range(x, 0.5, 20)
__device__ double besselI(double order, double x) {
  double term = pow(x / 2, order) / tgamma(order + 1), sum = term;
  for (int k = 1; k < 48; ++k) term *= x * x / (4 * k * (k + order)), sum += term;
  return sum;
}

#pragma approx error(1e-5) range(x, 0.1, 10) range(y, 0.1, 10) range(z, 0.1, 10)
__device__ double carlsonRF(double x, double y, double z) {
  for (int step = 0; step < 14; ++step) {
    const double shift = sqrt(x * y) + sqrt(y * z) + sqrt(z * x);
    x = (x + shift) / 4, y = (y + shift) / 4, z = (z + shift) / 4;
  }
  return rsqrt((x + y + z) / 3);
}

#pragma approx error(1e-5) range(a, 1, 5) range(b, 1, 5) range(x, 0.05, 0.8)
__device__ double incompleteBeta(double a, double b, double x) {
  double term = 1, sum = 1;
  for (int n = 0; n < 160; ++n) term *= x * (a + b + n) / (a + 1 + n), sum += term;
  return sum / a * exp(a * log(x) + b * log1p(-x) + lgamma(a + b) - lgamma(a) - lgamma(b));
}

#pragma approx error(1e-5) range(a, 0.5, 3) range(b, 1, 4) range(x, 0, 8)
__device__ double kummer(double a, double b, double x) {
  double term = 1, sum = 1;
  for (int n = 0; n < 48; ++n) term *= x * (a + n) / ((b + n) * (n + 1)), sum += term;
  return sum;
}

struct Point {
  double x, y, z;
};

__device__ double bond(const Point& p, const Point& q) {
  const double r = sqrt((p.x - q.x) * (p.x - q.x) + (p.y - q.y) * (p.y - q.y) + (p.z - q.z) * (p.z - q.z));
  const double decay = exp(-1.2 * (r - 1.5));
  return decay * decay - 2 * decay - 0.3 * erfc(0.4 * r) / r;
}

// Four atoms, each moved a little from a corner of a tetrahedron.
#pragma approx error(1e-5) range(moves, -0.2, 0.2)
__device__ double clusterEnergy(const Point* moves) {
  const double sides[4][3] = {{1, 1, 1}, {1, -1, -1}, {-1, 1, -1}, {-1, -1, 1}};
  Point atoms[4];
  for (int i = 0; i < 4; ++i)
    atoms[i] = {0.6 * sides[i][0] + moves[i].x, 0.6 * sides[i][1] + moves[i].y,
                0.6 * sides[i][2] + moves[i].z};
  double energy = 0;
  for (int i = 0; i < 4; ++i)
    for (int j = 0; j < i; ++j) energy += bond(atoms[i], atoms[j]);
  return energy;
}
