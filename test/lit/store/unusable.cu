// A store that cannot be read or written never breaks a build, and is left as it was.

// Listing dependencies creates the region's file, and fits nothing.
// RUN: approxcc --approx-force -M %s | FileCheck %s --check-prefix=DEPENDENCIES
// DEPENDENCIES: .store/unusable.cu.line.{{[0-9a-f]+}}.json
// RUN: file=$(echo %t.store/*.json) && not grep fingerprint $file

// RUN: sed -i '2i <<<<<<< HEAD' $file && cp $file %t.json
// RUN: approxcc --approx-force -ptx %s -o %t.ptx 2>&1 | FileCheck %s --check-prefix=CONFLICT -DKIND=warning
// RUN: not approxcc fit %s -- --approx-force 2>&1 | FileCheck %s --check-prefix=CONFLICT -DKIND=error
// CONFLICT: [[KIND]]: {{.*}}: cannot use {{.*}}unusable.cu.line.{{.*}}.json: it holds an unresolved merge conflict
// CONFLICT-NEXT: note: restore that file, or delete it
// RUN: cmp $file %t.json

// No user, not even root, can create a directory under a file.
// RUN: approxcc --approx-force --approx-store=%t.json/store -ptx %s -o %t.ptx 2>&1 | FileCheck %s
// CHECK: warning: 'line' stays exact: cannot fit it: cannot write to {{.*}} --approx-store=DIR

#pragma approx range(x, 0, 1)
__device__ float line(float x) { return 3 * x + 1; }

__global__ void run(float* x) { *x = line(*x); }
