/**
 * Lets a Java client check the server's enclave itself, and verify the receipt of a write. Start at
 * {@link org.securekeeper.client.AttestedSslContext} or {@link org.securekeeper.client.Receipt}.
 */
package org.securekeeper.client;
