/**
 * Lets a Java client check the server's enclave itself. Start at {@link
 * org.securekeeper.client.AttestedSslContext}.
 */
package org.securekeeper.client;
