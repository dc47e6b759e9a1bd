<!-- sgx_sign's settings for both enclaves. Threads, stack and heap are part of the measurement. -->
<EnclaveConfiguration>
  <ProdID>0</ProdID>
  <ISVSVN>1</ISVSVN>
  <!-- One thread, so the processor itself lets only one ecall in at a time. -->
  <TCSNum>1</TCSNum>
  <TCSMaxNum>1</TCSMaxNum>
  <TCSMinPool>1</TCSMinPool>
  <TCSPolicy>1</TCSPolicy>
  <StackMinSize>0x20000</StackMinSize>
  <StackMaxSize>0x20000</StackMaxSize>
  <!-- With SGX2 the heap starts at the first size and grows to the last, which
       build.mk sets for each enclave. Without SGX2 it has the second. -->
  <HeapMinSize>0x40000</HeapMinSize>
  <HeapInitSize>@HEAP_INIT@</HeapInitSize>
  <HeapMaxSize>@HEAP_MAX@</HeapMaxSize>
  <DisableDebug>1</DisableDebug>
  <!-- The heap can grow only with EXINFO, which this asks for where the CPU has it. -->
  <MiscSelect>1</MiscSelect>
  <MiscMask>0xFFFFFFFE</MiscMask>
</EnclaveConfiguration>
