use crate::resource::{Cause, ProviderError};

const MOST_PAGES: usize = 10_000;

/// Ends a listing whose server always has another page.
#[derive(Default)]
pub struct PageCount(usize);

impl PageCount {
    /// Call it before each request.
    pub fn turn(&mut self, listed: &str) -> Result<(), ProviderError> {
        self.0 += 1;
        if self.0 > MOST_PAGES {
            return Err(ProviderError::new(
                Cause::Unreachable,
                format!("the list of {listed} has more than {MOST_PAGES} pages"),
            ));
        }
        Ok(())
    }

    /// Past the first page, a refusal says nothing about the list but that it was cut short.
    pub fn on_failure(&self, error: ProviderError) -> ProviderError {
        if self.0 > 1 && error.cause == Cause::Refused {
            ProviderError::new(Cause::Unreachable, error.message)
        } else {
            error
        }
    }
}
