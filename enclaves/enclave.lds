/* What the SGX loader and signing tool look for. Everything else is local. */
{
  global: g_global_data_sim; g_global_data; enclave_entry; g_peak_heap_used; g_peak_rsrv_mem_committed;
  local: *;
};
