// A correct program that the emulator cannot run.
int main() {
  cudaResourceDesc resource = {};
  cudaTextureDesc description = {};
  cudaTextureObject_t texture;
  return cudaCreateTextureObject(&texture, &resource, &description, NULL);
}
