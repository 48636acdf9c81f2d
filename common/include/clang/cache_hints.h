// clang 14 lacks CUDA's loads with cache hints.
#pragma once

template <class Value> __device__ Value __ldca(const Value *address);
template <class Value> __device__ Value __ldcg(const Value *address);
template <class Value> __device__ Value __ldcs(const Value *address);
