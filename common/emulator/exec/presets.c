// Makes rows of registers, and fills those that hold constants, parameters and special registers.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/exit_status.h"
#include "common/base/memory.h"
#include "common/emulator/exec/machine.h"

enum { CACHE_LINE_BYTES = 64 };

void *allocate_rows(size_t bytes) {
  bytes = (bytes / CACHE_LINE_BYTES + 1) * CACHE_LINE_BYTES;
  void *memory = aligned_alloc(CACHE_LINE_BYTES, bytes);
  if (memory) return memset(memory, 0, bytes);
  fputs("gpulab: this machine is out of memory\n", stderr);
  exit(EXIT_FAULT);
}

static uint32_t along(Dim3 point, uint64_t axis) {
  return axis == 0 ? point.x : axis == 1 ? point.y : point.z;
}

static uint64_t read_parameter(const Launch *launch, const Preset *preset) {
  uint64_t bits = 0;
  memcpy(&bits, (const uint8_t *)launch->parameters + preset->value, type_bytes(preset->type));
  return extend_as(preset->type, bits);
}

static LaneMask lanes_comparing(uint64_t comparison, uint32_t lane) {
  LaneMask self = 1u << lane, below = self - 1;
  return (comparison & IS_LESS ? below : 0) | (comparison & IS_EQUAL ? self : 0) |
         (comparison & IS_GREATER ? ~(below | self) : 0);
}

static uint64_t value_for_launch(const Launch *launch, const Preset *preset, uint32_t lane) {
  switch (preset->kind) {
  case PRESET_PARAMETER: return read_parameter(launch, preset);
  case PRESET_BLOCK_SHAPE: return along(launch->block, preset->value);
  case PRESET_GRID_SHAPE: return along(launch->grid, preset->value);
  case PRESET_LANE: return lane;
  case PRESET_LANE_MASK: return lanes_comparing(preset->value, lane);
  case PRESET_MULTIPROCESSOR_COUNT: return launch->multiprocessors;
  case PRESET_DYNAMIC_SHARED_BYTES: return launch->dynamic_shared_bytes + preset->value;
  case PRESET_GRID_WORKSPACE: return launch->grid_workspace >> preset->value;
  default: return preset->value;
  }
}

static bool varies_by_warp(PresetKind kind) {
  return kind == PRESET_BLOCK || kind == PRESET_THREAD || kind == PRESET_WARP ||
         kind == PRESET_MULTIPROCESSOR;
}

void launch_prepare_presets(RunningLaunch *running) {
  const Program *program = running->program;
  running->preset_rows = allocate_rows(program->lasting_rows);
  for (size_t i = 0; i < program->preset_count; i++) {
    const Preset *preset = &program->presets[i];
    if (varies_by_warp(preset->kind))
      *APPEND(running->varying_presets, running->varying_count) = preset;
    for (uint32_t lane = 0; lane < WARP_LANES; lane++)
      row_set(running->preset_rows + preset->row, type_bytes(preset->type) == 8, lane,
              value_for_launch(&running->launch, preset, lane));
  }
  for (uint32_t thread = 0; thread < running->warp_count * WARP_LANES; thread++) {
    Dim3 position = dim3_at(running->launch.block, thread);
    for (int axis = 0; axis < 3; axis++)
      running->thread_coordinates[axis][thread] = along(position, axis);
  }
}

void warp_fill_presets(Warp *warp) {
  const RunningLaunch *running = warp->worker->running;
  for (size_t i = 0; i < running->varying_count; i++) {
    const Preset *preset = running->varying_presets[i];
    void *row = row_at(warp, preset->row);
    if (preset->kind == PRESET_THREAD)
      row_copy(row, &running->thread_coordinates[preset->value][warp->index * WARP_LANES]);
    else if (preset->kind == PRESET_BLOCK)
      row_fill(row, along(warp->block->position, preset->value));
    else if (preset->kind == PRESET_WARP)
      row_fill(row, warp->index);
    else
      row_fill(row, (uint32_t)(warp->block->index % running->launch.multiprocessors));
  }
}
