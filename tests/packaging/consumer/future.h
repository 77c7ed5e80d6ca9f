// What an imagined release adds to cudnn.h.
#pragma once

#ifdef __cplusplus
extern "C" {
#endif

#define CUDNN_WARP_MAX_STEPS 12

typedef struct cudnnWarpStruct* cudnnWarpDescriptor_t;
typedef enum { CUDNN_WARP_NEAREST = 3, CUDNN_WARP_DEFAULT = 4 } cudnnWarpMode_t;

// Shapes that the rules know.
cudnnStatus_t cudnnCreateWarpDescriptor(cudnnWarpDescriptor_t* warpDesc);
cudnnStatus_t cudnnDestroyWarpDescriptor(cudnnWarpDescriptor_t warpDesc);
cudnnStatus_t cudnnSetWarpDescriptor(cudnnWarpDescriptor_t warpDesc, cudnnWarpMode_t mode,
                                     double angle);
cudnnStatus_t cudnnGetWarpDescriptor(const cudnnWarpDescriptor_t warpDesc, cudnnWarpMode_t* mode,
                                     double* angle);
cudnnStatus_t cudnnWarpForward(cudaStream_t stream, const cudnnWarpDescriptor_t warpDesc,
                               const void* alpha, const cudnnTensorDescriptor_t xDesc,
                               const void* x, const cudnnTensorDescriptor_t yDesc, void* y);

// future.toml explains this one.
cudnnStatus_t cudnnWarpTotal(int count, const int* steps, int* total);

// Nothing explains these.
cudnnStatus_t cudnnMystery(void* what, int (*visit)(int), const float grid[2][2]);
void* cudnnMysteryAddress(void);

#ifdef __cplusplus
}
#endif
