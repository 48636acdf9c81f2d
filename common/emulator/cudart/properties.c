// A device's attributes, one at a time and gathered into cudaDeviceProp.
#include <stdio.h>

#include "common/emulator/cudart/shim.h"

typedef struct {
  size_t offset, bytes;
  Attribute attribute;
} Property;

#define PROPERTY(member, name)                                                                     \
  {                                                                                                \
    offsetof(struct cudaDeviceProp, member), sizeof((struct cudaDeviceProp *)0)->member,           \
        ATTRIBUTE_##name                                                                           \
  }

static const Property properties[] = {
    PROPERTY(sharedMemPerBlock, MaxSharedMemoryPerBlock),
    PROPERTY(regsPerBlock, MaxRegistersPerBlock),
    PROPERTY(warpSize, WarpSize),
    PROPERTY(memPitch, MaxPitch),
    PROPERTY(maxThreadsPerBlock, MaxThreadsPerBlock),
    PROPERTY(maxThreadsDim[0], MaxBlockDimX),
    PROPERTY(maxThreadsDim[1], MaxBlockDimY),
    PROPERTY(maxThreadsDim[2], MaxBlockDimZ),
    PROPERTY(maxGridSize[0], MaxGridDimX),
    PROPERTY(maxGridSize[1], MaxGridDimY),
    PROPERTY(maxGridSize[2], MaxGridDimZ),
    PROPERTY(totalConstMem, TotalConstantMemory),
    PROPERTY(major, ComputeCapabilityMajor),
    PROPERTY(minor, ComputeCapabilityMinor),
    PROPERTY(textureAlignment, TextureAlignment),
    PROPERTY(texturePitchAlignment, TexturePitchAlignment),
    PROPERTY(multiProcessorCount, MultiProcessorCount),
    PROPERTY(integrated, Integrated),
    PROPERTY(canMapHostMemory, CanMapHostMemory),
    PROPERTY(maxTexture1D, MaxTexture1DWidth),
    PROPERTY(maxTexture1DMipmap, MaxTexture1DMipmappedWidth),
    PROPERTY(maxTexture2D[0], MaxTexture2DWidth),
    PROPERTY(maxTexture2D[1], MaxTexture2DHeight),
    PROPERTY(maxTexture2DMipmap[0], MaxTexture2DMipmappedWidth),
    PROPERTY(maxTexture2DMipmap[1], MaxTexture2DMipmappedHeight),
    PROPERTY(maxTexture2DLinear[0], MaxTexture2DLinearWidth),
    PROPERTY(maxTexture2DLinear[1], MaxTexture2DLinearHeight),
    PROPERTY(maxTexture2DLinear[2], MaxTexture2DLinearPitch),
    PROPERTY(maxTexture2DGather[0], MaxTexture2DGatherWidth),
    PROPERTY(maxTexture2DGather[1], MaxTexture2DGatherHeight),
    PROPERTY(maxTexture3D[0], MaxTexture3DWidth),
    PROPERTY(maxTexture3D[1], MaxTexture3DHeight),
    PROPERTY(maxTexture3D[2], MaxTexture3DDepth),
    PROPERTY(maxTexture3DAlt[0], MaxTexture3DWidthAlt),
    PROPERTY(maxTexture3DAlt[1], MaxTexture3DHeightAlt),
    PROPERTY(maxTexture3DAlt[2], MaxTexture3DDepthAlt),
    PROPERTY(maxSurface1D, MaxSurface1DWidth),
    PROPERTY(maxSurface2D[0], MaxSurface2DWidth),
    PROPERTY(maxSurface2D[1], MaxSurface2DHeight),
    PROPERTY(maxSurface3D[0], MaxSurface3DWidth),
    PROPERTY(maxSurface3D[1], MaxSurface3DHeight),
    PROPERTY(maxSurface3D[2], MaxSurface3DDepth),
    PROPERTY(maxTextureCubemap, MaxTextureCubemapWidth),
    PROPERTY(maxTexture1DLayered[0], MaxTexture1DLayeredWidth),
    PROPERTY(maxTexture1DLayered[1], MaxTexture1DLayeredLayers),
    PROPERTY(maxTexture2DLayered[0], MaxTexture2DLayeredWidth),
    PROPERTY(maxTexture2DLayered[1], MaxTexture2DLayeredHeight),
    PROPERTY(maxTexture2DLayered[2], MaxTexture2DLayeredLayers),
    PROPERTY(maxTextureCubemapLayered[0], MaxTextureCubemapLayeredWidth),
    PROPERTY(maxTextureCubemapLayered[1], MaxTextureCubemapLayeredLayers),
    PROPERTY(maxSurfaceCubemap, MaxSurfaceCubemapWidth),
    PROPERTY(maxSurface1DLayered[0], MaxSurface1DLayeredWidth),
    PROPERTY(maxSurface1DLayered[1], MaxSurface1DLayeredLayers),
    PROPERTY(maxSurface2DLayered[0], MaxSurface2DLayeredWidth),
    PROPERTY(maxSurface2DLayered[1], MaxSurface2DLayeredHeight),
    PROPERTY(maxSurface2DLayered[2], MaxSurface2DLayeredLayers),
    PROPERTY(maxSurfaceCubemapLayered[0], MaxSurfaceCubemapLayeredWidth),
    PROPERTY(maxSurfaceCubemapLayered[1], MaxSurfaceCubemapLayeredLayers),
    PROPERTY(surfaceAlignment, SurfaceAlignment),
    PROPERTY(concurrentKernels, ConcurrentKernels),
    PROPERTY(ECCEnabled, EccEnabled),
    PROPERTY(pciBusID, PciBusId),
    PROPERTY(pciDeviceID, PciDeviceId),
    PROPERTY(pciDomainID, PciDomainId),
    PROPERTY(tccDriver, TccDriver),
    PROPERTY(asyncEngineCount, AsyncEngineCount),
    PROPERTY(unifiedAddressing, UnifiedAddressing),
    PROPERTY(memoryBusWidth, GlobalMemoryBusWidth),
    PROPERTY(l2CacheSize, L2CacheSize),
    PROPERTY(persistingL2CacheMaxSize, MaxPersistingL2CacheSize),
    PROPERTY(maxThreadsPerMultiProcessor, MaxThreadsPerMultiProcessor),
    PROPERTY(streamPrioritiesSupported, StreamPrioritiesSupported),
    PROPERTY(globalL1CacheSupported, GlobalL1CacheSupported),
    PROPERTY(localL1CacheSupported, LocalL1CacheSupported),
    PROPERTY(sharedMemPerMultiprocessor, MaxSharedMemoryPerMultiprocessor),
    PROPERTY(regsPerMultiprocessor, MaxRegistersPerMultiprocessor),
    PROPERTY(managedMemory, ManagedMemory),
    PROPERTY(isMultiGpuBoard, IsMultiGpuBoard),
    PROPERTY(multiGpuBoardGroupID, MultiGpuBoardGroupID),
    PROPERTY(hostNativeAtomicSupported, HostNativeAtomicSupported),
    PROPERTY(pageableMemoryAccess, PageableMemoryAccess),
    PROPERTY(concurrentManagedAccess, ConcurrentManagedAccess),
    PROPERTY(computePreemptionSupported, ComputePreemptionSupported),
    PROPERTY(canUseHostPointerForRegisteredMem, CanUseHostPointerForRegisteredMem),
    PROPERTY(cooperativeLaunch, CooperativeLaunch),
    PROPERTY(sharedMemPerBlockOptin, MaxSharedMemoryPerBlockOptin),
    PROPERTY(pageableMemoryAccessUsesHostPageTables, PageableMemoryAccessUsesHostPageTables),
    PROPERTY(directManagedMemAccessFromHost, DirectManagedMemAccessFromHost),
    PROPERTY(maxBlocksPerMultiProcessor, MaxBlocksPerMultiprocessor),
    PROPERTY(accessPolicyMaxWindowSize, MaxAccessPolicyWindowSize),
    PROPERTY(reservedSharedMemPerBlock, ReservedSharedMemoryPerBlock),
    PROPERTY(hostRegisterSupported, HostRegisterSupported),
    PROPERTY(sparseCudaArraySupported, SparseCudaArraySupported),
    PROPERTY(hostRegisterReadOnlySupported, HostRegisterReadOnlySupported),
    PROPERTY(timelineSemaphoreInteropSupported, TimelineSemaphoreInteropSupported),
    PROPERTY(memoryPoolsSupported, MemoryPoolsSupported),
    PROPERTY(gpuDirectRDMASupported, GPUDirectRDMASupported),
    PROPERTY(gpuDirectRDMAFlushWritesOptions, GPUDirectRDMAFlushWritesOptions),
    PROPERTY(gpuDirectRDMAWritesOrdering, GPUDirectRDMAWritesOrdering),
    PROPERTY(memoryPoolSupportedHandleTypes, MemoryPoolSupportedHandleTypes),
    PROPERTY(deferredMappingCudaArraySupported, DeferredMappingCudaArraySupported),
    PROPERTY(ipcEventSupported, IpcEventSupport),
    PROPERTY(clusterLaunch, ClusterLaunch),
#if CUDART_VERSION < 13000
    PROPERTY(clockRate, ClockRate),
    PROPERTY(memoryClockRate, MemoryClockRate),
    PROPERTY(deviceOverlap, GpuOverlap),
    PROPERTY(kernelExecTimeoutEnabled, KernelExecTimeout),
    PROPERTY(computeMode, ComputeMode),
    PROPERTY(maxTexture1DLinear, MaxTexture1DLinearWidth),
    PROPERTY(singleToDoublePrecisionPerfRatio, SingleToDoublePrecisionPerfRatio),
#else
    PROPERTY(deviceNumaId, NumaId),
#endif
};

cudaError_t cudaGetDeviceProperties(struct cudaDeviceProp *prop, int device) {
  if (!prop) return shim_null_result(__func__);
  const DeviceDescription *description;
  cudaError_t error = shim_describe_device(device, &description);
  if (error) return error;
  *prop = (struct cudaDeviceProp){.totalGlobalMem = description->memory_bytes};
  snprintf(prop->name, sizeof prop->name, "%s", description->name);
  snprintf(prop->uuid.bytes, sizeof prop->uuid.bytes, "gpulab device%c", 'A' + device);
  for (size_t i = 0; i < sizeof properties / sizeof *properties; i++) {
    int64_t value = description->attributes[properties[i].attribute];
    memcpy((char *)prop + properties[i].offset, &value, properties[i].bytes); // little-endian
  }
  return cudaSuccess;
}

cudaError_t cudaDeviceGetAttribute(int *value, enum cudaDeviceAttr attr, int device) {
  if (!value) return shim_null_result(__func__);
  const DeviceDescription *description;
  cudaError_t error = shim_describe_device(device, &description);
  if (error) return error;
  // Programs probe for attributes that only newer runtimes have, so this is no finding.
  if ((int)attr < 1 || attr >= cudaDevAttrMax) return shim_set_error(cudaErrorInvalidValue);
  *value = (int)attr < ATTRIBUTE_LIMIT ? description->attributes[attr] : 0;
  return cudaSuccess;
}

cudaError_t cudaDeviceGetPCIBusId(char *pciBusId, int len, int device) {
  if (!pciBusId || len <= 0) return shim_null_result(__func__);
  struct cudaDeviceProp prop;
  cudaError_t error = cudaGetDeviceProperties(&prop, device);
  if (error) return error;
  snprintf(pciBusId, len, "%04X:%02X:%02X.0", prop.pciDomainID, prop.pciBusID, prop.pciDeviceID);
  return cudaSuccess;
}

cudaError_t cudaDeviceGetStreamPriorityRange(int *leastPriority, int *greatestPriority) {
  int supported = 0;
  cudaError_t error =
      cudaDeviceGetAttribute(&supported, cudaDevAttrStreamPrioritiesSupported, shim_current_device);
  if (leastPriority) *leastPriority = 0;
  if (greatestPriority) *greatestPriority = supported ? GREATEST_PRIORITY : 0;
  return error;
}
