// Why a kernel ends early.
#pragma once

typedef enum {
  FAULT_NONE,
  FAULT_ILLEGAL_ADDRESS,     // cudaErrorIllegalAddress
  FAULT_MISALIGNED_ADDRESS,  // cudaErrorMisalignedAddress
  FAULT_ASSERT,              // cudaErrorAssert
  FAULT_TRAP,                // cudaErrorLaunchFailure; also a bad free
  FAULT_ILLEGAL_INSTRUCTION, // cudaErrorIllegalInstruction: a bad barrier or function pointer
  FAULT_STACK_OVERFLOW,      // cudaErrorIllegalAddress
  FAULT_HANG,                // a loop that never ends
  FAULT_DEADLOCK,            // threads wait at barriers that can never open
  FAULT_UNSUPPORTED,         // the emulator's shortcoming, not the program's
} FaultKind;
