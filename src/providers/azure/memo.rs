use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use tokio::sync::OnceCell;

use crate::resource::ProviderError;
use crate::sync::locked;

type Answer<T> = Arc<OnceCell<Result<T, ProviderError>>>;

/// Runs each read once, and gives its result to all who ask under the same key. A key's letter case does not matter.
#[derive(Default)]
pub struct Memo<T>(Mutex<HashMap<String, Answer<T>>>);

impl<T: Clone> Memo<T> {
    pub async fn get(
        &self,
        key: &str,
        read: impl Future<Output = Result<T, ProviderError>>,
    ) -> Result<T, ProviderError> {
        let answer = Arc::clone(locked(&self.0).entry(key.to_lowercase()).or_default());
        answer.get_or_init(|| read).await.clone()
    }
}
